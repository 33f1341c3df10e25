"""The runtime as a program: its start and end, its log, its watchdog, and loading users' code."""
