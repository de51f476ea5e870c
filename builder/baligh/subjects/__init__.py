"""What an author explains besides verse: āyāt, proverbs and headwords."""
