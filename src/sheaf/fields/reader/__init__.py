"""The built-in reader: one mechanism for every template.

The page: `spots` (runs of text), `sheet` (their neighbours), `parts` (label and value), `items`.
The values on it: `candidates`, from `marks`, `names` and `mentions`; their `ties` and `headings`.
The fields: `wanted`, with what is `implied`; `ranking`, by label, `fit`, `gist` and `traits`.
The answer: `sums` and `assign` choose; `values` and `confidence` report; `read` runs it all.
"""
