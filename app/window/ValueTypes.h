#pragma once

#include <QColor>
#include <QImage>
#include <QVariant>
#include <QtQml/qqmlregistration.h>

/// Opens a struct that QML knows by a name in lower case. It stays an aggregate.
#define VALUE_TYPE(Struct, qmlName)                                                                                    \
    Q_GADGET                                                                                                           \
    QML_VALUE_TYPE(qmlName)                                                                                            \
public:                                                                                                                \
    bool operator==(const Struct&) const = default

/// A member of such a struct, which QML can read. Our own types need their namespace.
#define VALUE_FIELD(Type, name)                                                                                        \
    Q_PROPERTY(Type name MEMBER name CONSTANT)                                                                         \
    Type name = {}

/// A member that is an object, with what it is made from. C++ and QML both reach it by its name.
#define OWNED_OBJECT(Type, name, ...)                                                                                  \
    Q_PROPERTY(tensorscope::Type* name READ name CONSTANT)                                                             \
public:                                                                                                                \
    Type* name()                                                                                                       \
    {                                                                                                                  \
        return &m_##name;                                                                                              \
    }                                                                                                                  \
                                                                                                                       \
private:                                                                                                               \
    Type m_##name = Type(__VA_ARGS__)

namespace tensorscope {

/// A picture on its way to a PictureItem. QML frees a bare QImage as soon as the binding that read it has ended.
struct QmlPicture {
    QImage image;

    static QVariant of(const QImage& image) { return QVariant::fromValue(QmlPicture{image}); }
    bool operator==(const QmlPicture& other) const { return image.cacheKey() == other.image.cacheKey(); }
};

/// A row of a picker or a menu.
struct Choice {
    VALUE_TYPE(Choice, choice);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(QString, note);
    VALUE_FIELD(QString, id);
};

struct NamedValue {
    VALUE_TYPE(NamedValue, namedValue);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, value);
    VALUE_FIELD(bool, alarming);
};

struct NamedPicture {
    VALUE_TYPE(NamedPicture, namedPicture);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QVariant, picture); ///< a QmlPicture
    VALUE_FIELD(QString, file);
    VALUE_FIELD(QString, note);
    VALUE_FIELD(QPointF, spot); ///< a place to mark, in shares of its sides; negative for none
};

} // namespace tensorscope
