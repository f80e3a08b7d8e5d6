"""State machines that join perception to controllers."""
