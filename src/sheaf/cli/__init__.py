"""The command line: arguments in, one Workspace call, output out."""
