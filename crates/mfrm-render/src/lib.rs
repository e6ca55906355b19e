//! Figures, report pages and archives from mfrm tables.
