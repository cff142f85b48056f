"""Turns stored runs into statistics, tables, charts and pages."""
