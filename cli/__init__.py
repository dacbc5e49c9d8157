"""The commands: parse options, call topictide, print."""
