"""Finding the rows of a table that only sum up others: totals, subtotals and statistics."""
