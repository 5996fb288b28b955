"""Turns a suite and a task into steps."""
