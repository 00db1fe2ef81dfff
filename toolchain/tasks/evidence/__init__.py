"""What shows that a green run means something: receipts and controls."""
