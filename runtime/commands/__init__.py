"""What a client can ask of the robot, by subject. docs/protocol.md lists every command."""
