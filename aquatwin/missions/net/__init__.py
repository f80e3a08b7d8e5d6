"""Following a net and inspecting it."""
