"""The parser, judge, writer and validator, and their memory."""
