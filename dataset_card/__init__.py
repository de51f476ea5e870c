"""The card's templates; installed as `baligh_card`."""
