"""What the plan is, and its way from review to work."""
