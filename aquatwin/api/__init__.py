"""The functions that `aquatwin` exports. The commands of the same names only call them."""
