#pragma once

#include "core/tensor/Error.h"

#include <QJSEngine>

#include <any>

namespace tensorscope::script {

/// A C++ value that JavaScript holds but cannot look into. Its collector frees it without an event loop, unlike a
/// QObject, and every Qt passes it back as a QJSValue, unlike a plain QVariant.
class Handle {
    Q_GADGET

public:
    template <typename T>
    static QJSValue wrap(QJSEngine& engine, T value)
    {
        Handle handle;
        handle.m_value = std::move(value);
        return engine.toScriptValue(handle);
    }

    static bool isOne(const QJSValue& value)
    {
        return value.isObject()
            && value.toVariant(QJSValue::RetainJSObjects).metaType() == QMetaType::fromType<Handle>();
    }

    /// Fails unless it holds a T.
    template <typename T>
    static T unwrap(const QJSValue& value)
    {
        const auto variant = value.toVariant(QJSValue::RetainJSObjects);
        const bool isHandle = variant.metaType() == QMetaType::fromType<Handle>();
        const auto* held =
            isHandle ? std::any_cast<T>(&static_cast<const Handle*>(variant.constData())->m_value) : nullptr;
        if (held == nullptr)
            fail("a tensor was expected here, not {}", value.toString().left(40).toStdString());
        return *held;
    }

private:
    std::any m_value;
};

} // namespace tensorscope::script
