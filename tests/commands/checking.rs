//! `check`: its selection, formats, levels and exit status.
