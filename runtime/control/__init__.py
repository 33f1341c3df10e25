"""What happens in each tick: the loop, the agent that it steps, who drives, and what is reported."""
