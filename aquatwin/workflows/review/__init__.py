"""`aquatwin review`: a person goes through the findings of a count or of an inspection."""
