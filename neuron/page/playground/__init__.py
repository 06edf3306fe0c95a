"""The playground: the player, on a formula that the learner types."""
