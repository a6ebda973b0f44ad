"""What labels mean: business concepts as data, and the matcher over them."""
