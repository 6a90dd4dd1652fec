"""A small process that starts commands, watches them and ends all that they leave behind.

It outlasts a command, so a step costs one fork and not a new sandbox. It ends its command as soon as its
socket closes, so nothing survives a harness that is killed. It runs as the top-level package `warden`, also
inside bubblewrap, and imports only the quickest parts of the standard library.
"""
