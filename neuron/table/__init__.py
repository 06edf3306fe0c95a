"""Reading the columns of numbers in a data file, as people save it."""
