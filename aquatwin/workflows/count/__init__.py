"""`aquatwin count`: from a fishway's clips or live camera to a store, tables and a report."""
