//! The safe face of libsolv, and the only unsafe code.
