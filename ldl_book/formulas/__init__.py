"""Softmax, its loss, labels and graphs; import them from `ldl_book`."""
