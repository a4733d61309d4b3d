package io.waybill.table;

/** A place in a sheet, such as C2. Its column counts from 0, and its row from 1. */
record CellAddress(int column, long row) {
  private static final int LETTERS = 26;
  private static final int MAX_COLUMNS = 16_384;

  CellAddress {
    if (column < 0 || column >= MAX_COLUMNS) {
      throw new IllegalArgumentException("row " + row + " has a cell outside the sheet");
    }
  }

  static CellAddress parse(String text) {
    int column = 0;
    int at = 0;
    for (; at < text.length() && Character.isLetter(text.charAt(at)); at++) {
      int letter = Character.toUpperCase(text.charAt(at)) - 'A' + 1;
      column = Math.min(column * LETTERS + letter, MAX_COLUMNS + 1);
    }
    return new CellAddress(column - 1, Long.parseLong(text, at, text.length(), 10));
  }

  @Override
  public String toString() {
    StringBuilder letters = new StringBuilder();
    for (int left = column; left >= 0; left = left / LETTERS - 1) {
      letters.insert(0, (char) ('A' + left % LETTERS));
    }
    return letters.toString() + row;
  }
}
