"""Incident reports: private evidence and triage, and a public preview built from seven fields."""
