//! DNA sequences, coordinates, splice sites and transcripts, with their readers and writers
