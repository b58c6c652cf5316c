#include "app/script/Context.h"

#include "app/desktop/Strings.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::script {

std::vector<int> linesIn(const QString& stack)
{
    std::vector<int> lines;
    for (auto at = stack.indexOf(mainFile); at >= 0; at = stack.indexOf(mainFile, at + 1)) {
        const auto rest = QStringView(stack).mid(at + mainFile.size() + 1);
        if (const auto line = rest.left(rest.indexOf('\n')).toInt(); line > 0 && std::ranges::count(lines, line) == 0)
            lines.push_back(line);
    }
    return lines;
}

QJSValue Context::guarded(const std::function<QJSValue()>& work)
{
    try {
        try {
            return work();
        } catch (const OverLimit&) {
            collect();
            return work();
        }
    } catch (const std::bad_alloc&) {
        engine.throwError(QString("there is not enough memory"));
    } catch (const std::exception& error) {
        if (m_thrown.isUndefined())
            engine.throwError(toQt(error.what()));
        else
            engine.throwError(std::exchange(m_thrown, QJSValue()));
    }
    return {};
}

QJSValue Context::callBack(const QJSValue& function, const QJSValueList& arguments)
{
    auto result = function.call(arguments);
    if (result.isError()) {
        m_thrown = result;
        throw Error(result.toString().toStdString());
    }
    return result;
}

void Context::collect()
{
    engine.collectGarbage();
    m_wrapped = 0;
    m_survivingBytes = host.liveBytes();
}

QJSValue Context::wrap(const Traced& traced)
{
    constexpr int mostUncollected = 4096;
    constexpr std::size_t mostUncollectedBytes = std::size_t{32} << 20U;
    if (++m_wrapped > mostUncollected || host.liveBytes() > m_survivingBytes * 3 / 2 + mostUncollectedBytes)
        collect();
    for (const auto line : m_lines)
        latestOnLine[line] = {traced.source, traced.tensor.type()};
    return Handle::wrap(engine, traced);
}

QJSValue Context::wrapAll(const std::vector<Traced>& list)
{
    QJSValueList handles;
    for (const auto& traced : list)
        handles.push_back(wrap(traced));
    return arrayOf(engine, handles);
}

std::vector<Traced> Context::unwrapAll(const QJSValue& handles)
{
    std::vector<Traced> list;
    for (const auto& handle : itemsOf(handles))
        list.push_back(unwrap<Traced>(handle));
    return list;
}

void Context::locate(const QString& stack)
{
    m_lines = linesIn(stack);
    tracer.setLines(m_lines);
}

Traced Context::leafOf(const Data& data, Origin::Kind kind)
{
    backend().expectRoomFor({data.dtype(), data.shape()});
    return tracer.leaf(Tensor::from(data, backend()), kind);
}

void Context::say(ConsoleLine::Kind kind, const QString& text)
{
    constexpr qsizetype longestKept = 4000;
    if (request.print)
        request.print({kind, text});
    report.console.push_back({kind, text.size() > longestKept ? text.left(longestKept) + "…" : text});
    if (report.console.size() > Report::mostLines)
        report.console.pop_front();
}

QJSValue arrayOf(QJSEngine& engine, const QJSValueList& items)
{
    auto array = engine.newArray(static_cast<uint>(items.size()));
    for (quint32 i = 0; i < items.size(); ++i)
        array.setProperty(i, items[i]);
    return array;
}

QJSValue arrayOf(QJSEngine& engine, const QStringList& texts)
{
    return arrayOf(engine, QJSValueList(texts.begin(), texts.end()));
}

QJSValueList itemsOf(const QJSValue& array)
{
    constexpr quint32 mostItems = 1U << 20U;
    const auto count = array.isArray() ? array.property("length").toUInt() : 0;
    if (!array.isArray() || count > mostItems)
        fail("a list of at most {} items was expected here", mostItems);
    QJSValueList items;
    for (quint32 i = 0; i < count; ++i)
        items.push_back(array.property(i));
    return items;
}

Shape integersOf(const QJSValue& array)
{
    constexpr double farthest = 0x1p62;
    Shape integers;
    for (const auto& item : itemsOf(array)) {
        if (!item.isNumber() || std::trunc(item.toNumber()) != item.toNumber())
            fail("a whole number was expected, not {}", item.toString().left(40).toStdString());
        integers.push_back(static_cast<std::int64_t>(std::clamp(item.toNumber(), -farthest, farthest)));
    }
    return integers;
}

} // namespace tensorscope::script
