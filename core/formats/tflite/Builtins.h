#pragma once

#include "core/formats/tflite/Contents.h"
#include "core/formats/tflite/FlatTable.h"

/// The names and the options of operators.
namespace tensorscope::tflite {

/// Of an OperatorCode: a builtin's name in the schema, or a custom one's own, such as "FlexErf".
std::string operatorNamedBy(const FlatTable& code);
/// From an Operator's table, under their names in the schema.
void readOptions(const FlatTable& table, OperatorEntry& entry);
/// The numbers and flags of a FlexBuffer map. Other bytes are the operator's own affair, and are passed over.
void readCustomOptions(const std::string& bytes, OperatorEntry& entry);

} // namespace tensorscope::tflite
