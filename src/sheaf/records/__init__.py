"""Records, values and evidence; dates, amounts and identifiers as people write them."""
