"""Policies, reshuffle strategies, their registry and plug-ins."""
