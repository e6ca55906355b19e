//! The dense linear algebra of mfrm, on faer.
