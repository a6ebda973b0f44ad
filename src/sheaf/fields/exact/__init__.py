"""Data that a file states exactly: e-invoice XML, OFD tags and QR codes."""
