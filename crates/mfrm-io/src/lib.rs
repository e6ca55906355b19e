//! Readers for rating files, writers for tables, and saved files.
