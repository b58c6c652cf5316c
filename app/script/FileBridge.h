#pragma once

#include "app/script/Context.h"
#include "core/formats/Npz.h"
#include "core/formats/Overwriting.h"

#include <set>

namespace tensorscope::script {

/// What the prelude needs for files and models. Every path goes through the sandbox. Handles and `at` are as for
/// TensorBridge; a list of named tensors is a list of [name, handle].
class FileBridge : public QObject {
    Q_OBJECT

public:
    explicit FileBridge(Context& context) : m_context(context) {}

    /// A handle for an array or a picture, or named tensors for a file of several. A picture is converted to `shape`,
    /// or else to 1×channels×height×width.
    Q_INVOKABLE QJSValue load(const QString& file, const QJSValue& shape, const QString& at);
    Q_INVOKABLE void save(const QString& file, const QJSValue& tensors, bool overwrite);
    /// `inputs` may be undefined.
    Q_INVOKABLE void saveOnnx(const QString& file, const QJSValue& outputs, const QJSValue& inputs, bool overwrite);
    /// A module as a function of `__exports`, `__import` and `__named`.
    Q_INVOKABLE QJSValue module(const QString& file);

    /// {handle, name, inputs, outputs, layers, metadata}.
    Q_INVOKABLE QJSValue loadModel(const QString& file);
    /// Gives a handle to the call.
    Q_INVOKABLE QJSValue call(const QJSValue& model, const QString& name, const QJSValue& feeds, const QString& at);
    /// By the name of a tensor, a layer or a group.
    Q_INVOKABLE QJSValue tensorOf(const QJSValue& call, const QString& name, const QString& at);
    Q_INVOKABLE QJSValue weight(const QJSValue& model, const QString& name, const QString& at);

    // With a model's tokenizer. Ids come as a list of numbers.
    Q_INVOKABLE QJSValue encode(const QJSValue& model, const QString& text, bool addsSpecial, const QString& at);
    Q_INVOKABLE QJSValue decode(const QJSValue& model, const QJSValue& ids);
    Q_INVOKABLE QJSValue tokens(const QJSValue& model, const QJSValue& ids);

private:
    QJSValue wrapNamed(std::span<const NamedArray> arrays);
    /// Nothing if the script may not write now, which it then says.
    std::optional<Destination> target(const QString& file, bool overwrite);
    /// The sandbox's file, which save() from now on leaves alone unless it made it.
    QString source(const QString& file);

    Context& m_context;
    std::set<std::filesystem::path> m_read;
    std::set<std::filesystem::path> m_written;
};

} // namespace tensorscope::script
