"""What an author says: proposed by rules or a model, admitted by one set of guards."""
