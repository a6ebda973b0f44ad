"""Line items: a table's headings, its rows, and which column is which field."""
