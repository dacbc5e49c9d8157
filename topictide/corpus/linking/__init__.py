"""The author tables: `rows` derives them as a slot is written, and `linking` settles what lies in other slots."""
