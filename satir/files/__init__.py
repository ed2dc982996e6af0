"""Users' files, whether of trials or patients: archives, text, JSON, XML and tables, within stated limits."""
