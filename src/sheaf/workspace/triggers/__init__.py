"""Runs that start by themselves: from a folder, a schedule, a call or a table's rows."""
