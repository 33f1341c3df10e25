"""What a coach's keys and clicks mean. Teleop and the console are two faces of it."""
