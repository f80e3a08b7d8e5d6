"""Gymnasium environments made from scenarios."""
