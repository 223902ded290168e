"""Each option, declared once. Its flag, keyword and watchlist key follow from that."""
