"""An emulated DARwIn-OP: its board and servos on a pseudo-terminal, and its body in MuJoCo."""
