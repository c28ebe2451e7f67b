"""`leat check`, on the directories of real nodes."""
