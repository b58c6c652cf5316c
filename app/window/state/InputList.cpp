#include "app/window/state/InputList.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "app/media/SoundPainter.h"
#include "core/inputs/Tokens.h"
#include "core/inspect/Figures.h"
#include "core/session/Facts.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tensorscope {
namespace {

QString sourceOf(const InputChoice& choice, const PreparedInput& input)
{
    const auto& values = input.data;
    if (!choice.file.empty())
        return fromPath(choice.file.filename());
    if (choice.text)
        return "Text";
    if (choice.given)
        return "As in the run";
    if (input.container)
        return input.container->isAbsent ? "No value" : toQt(plural(std::ssize(input.container->items), "item"));
    if (input.isImplied && values.size() > 0 && isFloating(values.dtype()))
        return "Zeros";
    if (input.isImplied && values.shape().empty())
        return toQt(exactText(values, 0));
    // What stands in for a mask.
    std::int64_t ones = 0;
    while (ones < values.size() && values.at(ones) == 1)
        ++ones;
    return ones > 1 && ones == values.size() ? "All ones" : "Random values";
}

struct Preparation {
    InputChoices choices;
    std::shared_ptr<const PreparedInputs> inputs;
    std::shared_ptr<const Analysis> analysis;
    std::vector<std::string> labels;
};

QList<PictureStepRow> stepRowsOf(const PictureSettings& used)
{
    QList<PictureStepRow> steps;
    for (const auto& step : pictureSteps()) {
        auto& row = steps.emplace_back(PictureStepRow{toQt(step.name), toQt(step.title), 0});
        for (const auto& option : step.options) {
            if (option.id == used.*step.member)
                row.current = static_cast<int>(row.options.size());
            row.options.push_back({toQt(option.title), {}, toQt(option.id)});
        }
    }
    return steps;
}

/// The guess or the choice that matters most, if there is one.
QString provenanceOf(const PreparedInput& input)
{
    const auto& steps = input.steps;
    const auto rate = input.sound ? fmt::format("{:g} kHz", input.sound->heard.rate / 1000.0) : "";
    for (const auto* step :
        {input.sound ? &steps.front() : &steps.back(), input.sound ? &steps.back() : &steps.front()}) {
        if (step->origin != PreprocessingStep::Origin::Stated)
            return toQt(fmt::format("{} · {}", step->name == "sample-rate" ? rate : step->words, step->originName()));
    }
    return "As the model says";
}

/// What the controls leave unsaid.
QString accountOf(const PreparedInput& input)
{
    const auto& steps = input.steps;
    QStringList sentences;
    const auto add = [&](const std::string& words) { sentences << asSentence(toQt(words)); };
    if (input.sound)
        add(steps[0].words + "; " + steps[1].words);
    if (input.settings.resize == "model")
        add(steps.front().words);
    if (input.settings.normalise == "model")
        add(steps.back().words);
    for (const auto* step : {&steps.back(), &steps.front()}) {
        if (step->origin == PreprocessingStep::Origin::Stated) {
            add("stated in " + step->source);
            break;
        }
    }
    // A number keeps its unit on its line.
    return sentences.join(' ').replace(QRegularExpression(R"((\d) (s|Hz)\b)"), "\\1\u00A0\\2");
}

} // namespace

InputList::InputList(Jobs& jobs, Document& document) : m_jobs(jobs), m_document(document)
{
    connect(&document, &Document::closing, this, [this] {
        m_jobs.drop(this);
        m_choices.clear();
        m_edits.clear();
        m_prepared.reset();
        m_labels.reset();
        setError({});
    });
    connect(&document, &Document::replaced, this, &InputList::begin);
}

void InputList::begin()
{
    if (m_document.isOpen()) {
        apply([opening = m_document.opening()](const Graph& graph, InputChoices& choices) {
            choices = opening.choices ? *opening.choices : parseInputArguments(graph, opening.inputs, opening.shapes);
        });
    }
    Q_EMIT changed();
}

void InputList::apply(Edit edit)
{
    if (!m_document.isOpen())
        return;
    m_edits.push_back(std::move(edit));
    setError({});
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Preparing the input", [this](const QString& message) { refuse(message); }},
        [before = Preparation{m_choices, {}, m_document.analysis()}, edits = m_edits, analyser = m_document.analyser()](
            Ticket&) {
            auto result = before;
            const auto& model = before.analysis->model;
            for (const auto& each : edits)
                each(model->graph, result.choices);
            result.inputs = std::make_shared<PreparedInputs>(prepareInputs(*model, result.choices, desktop()));
            result.analysis = analyser.refit(before.analysis, shapesOf(*result.inputs));
            result.labels = tokenLabelsIn(*model, *result.inputs);
            return result;
        },
        [this](const Preparation& result) {
            m_edits.clear();
            m_choices = result.choices;
            m_prepared = result.inputs;
            m_labels =
                result.labels.empty() ? nullptr : std::make_shared<const std::vector<std::string>>(result.labels);
            m_document.setAnalysis(result.analysis);
            Q_EMIT changed();
            Q_EMIT settled();
        });
}

void InputList::refuse(const QString& message)
{
    m_edits.clear();
    setError(message);
    Q_EMIT changed();
    Q_EMIT settled();
}

void InputList::setError(const QString& message)
{
    if (std::exchange(m_error, message) != message)
        Q_EMIT errorChanged();
}

void InputList::chooseFile(int value, const QString& file)
{
    apply([=](const Graph& graph, InputChoices& choices) {
        tensorscope::chooseFile(choices, graph, value, toPath(file));
    });
}

void InputList::setChoices(const InputChoices& given)
{
    apply([given](const Graph&, InputChoices& choices) { choices = given; });
}

void InputList::chooseRandom(int value)
{
    apply([=](const Graph&, InputChoices& choices) {
        auto& choice = choices[value];
        choice.seed += choice.file.empty() ? 1 : 0;
        choice.file.clear();
        choice.text.reset();
        choice.items.reset();
        if (const auto given = std::exchange(choice.given, {}))
            choice.shape = given->data.shape();
    });
}

void InputList::setSeed(int value, int seed)
{
    apply([=](const Graph&, InputChoices& choices) { choices[value].seed = static_cast<std::uint64_t>(seed); });
}

void InputList::setShape(int value, const QString& text)
{
    apply([=](const Graph&, InputChoices& choices) { choices[value].shape = parseShape(text.toStdString()); });
}

void InputList::setPictureOption(int value, const QString& step, const QString& option)
{
    const auto found = std::ranges::find(pictureSteps(), step.toStdString(), &PictureStep::name);
    if (found != pictureSteps().end()) {
        apply([value, member = found->member, id = option.toStdString()](
                  const Graph&, InputChoices& choices) { choices[value].picture.*member = id; });
    }
}

void InputList::setSampleRate(int value, int hertz)
{
    apply([=](const Graph&, InputChoices& choices) {
        choices[value].sound.rate = hertz;
        forgetTranscript(choices);
    });
}

void InputList::setStart(int value, double seconds)
{
    apply([=](const Graph&, InputChoices& choices) {
        choices[value].sound.start = seconds;
        forgetTranscript(choices);
    });
}

AxisList InputList::labelled(AxisList axes) const
{
    const auto sound = m_prepared ? soundOf(*m_prepared) : nullptr;
    return withTokenLabels(sound ? sound->timed(std::move(axes)) : std::move(axes), m_labels);
}

InputRow InputList::itemOf(ValueId id) const
{
    const auto& value = m_document.graph().value(id);
    const auto choice = m_choices.contains(id) ? m_choices.at(id) : InputChoice();
    const auto* input = m_prepared && m_prepared->contains(id) ? &m_prepared->at(id) : nullptr;
    const bool isPicture = input != nullptr && !input->picture.isNull();
    const bool dynamic = !value.shape || std::ranges::any_of(*value.shape, [](auto& axis) { return axis.size < 0; });
    const auto source = input == nullptr ? "No values yet" : sourceOf(choice, *input);
    InputRow row{id, toQt(value.name), source, fromPath(choice.file), choice.isRandom(), static_cast<int>(choice.seed),
        input != nullptr && !input->container ? toQt(shapeText(input->data.shape())) : QString(),
        value.dtype && value.foreignType.empty() ? toQt(nameOf(*value.dtype)) : toQt(value.foreignType),
        toQt(declaredShapeText(value)), dynamic, QmlPicture::of(isPicture ? toQt(input->picture) : QImage()), isPicture,
        isPicture ? stepRowsOf(input->settings) : QList<PictureStepRow>()};
    if (input == nullptr || input->steps.empty())
        return row;
    for (const auto& step : input->steps)
        row.preprocessing.push_back({toQt(step.words), step.originName()});
    row.provenance = provenanceOf(*input);
    row.account = accountOf(*input);
    if (const auto& sound = input->sound) {
        constexpr int side = 128;
        row.picture =
            QmlPicture::of(drawSpectrogram(*sound).scaled(side, side, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
        std::tie(row.isSound, row.sampleRate, row.start) = std::tuple(true, sound->heard.rate, sound->start);
    }
    return row;
}

QList<InputRow> InputList::items() const
{
    QList<InputRow> list;
    if (!m_document.isOpen())
        return list;
    const auto& inputs = m_document.graph().inputs;
    for (const auto id : inputs) {
        // A text has a panel of its own, and stands for all that follows from it.
        const auto* input = m_prepared && m_prepared->contains(id) ? &m_prepared->at(id) : nullptr;
        if (input == nullptr || !(input->choice.text || (input->isImplied && m_labels)))
            list.push_back(itemOf(id));
    }
    for (const auto& [id, choice] : m_choices) {
        if (std::ranges::count(inputs, id) == 0)
            list.push_back(itemOf(id));
    }
    return list;
}

QList<NamedPicture> InputList::examples() const
{
    QList<NamedPicture> list;
    for (const auto& file : m_document.opening().examples)
        list.push_back({QFileInfo(file).baseName(), QmlPicture::of(QImage(file)), file});
    return list;
}

QImage InputList::picture() const
{
    return m_prepared ? toQt(pictureOf(*m_prepared)) : QImage();
}

} // namespace tensorscope
