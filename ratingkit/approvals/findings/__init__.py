"""What a paper says: its sentences, tables and charts, as an approval stores them."""
