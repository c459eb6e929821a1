#pragma once

// Declares and calls the function that makes a row, so that adding a row takes one line.
#define COUNTERCHAIN_ROW(Type, function) \
  [] {                                   \
    extern Type function();              \
    return function();                   \
  }()
