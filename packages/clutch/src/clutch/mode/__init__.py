"""Whether the clutch is engaged, and which model that means."""
