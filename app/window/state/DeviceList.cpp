#include "app/window/state/DeviceList.h"

#include "app/session/Strings.h"

namespace tensorscope {
namespace {

struct Choice {
    std::vector<DeviceInfo> list;
    std::shared_ptr<Backend> backend;
    QString failure;
};

QString titleOf(const DeviceInfo& device)
{
    return (device.kind == DeviceKind::Cpu ? "CPU · " : "Vulkan · ") + toQt(device.name);
}

} // namespace

DeviceList::DeviceList(Jobs& jobs) : m_jobs(jobs), m_devices(std::make_shared<Devices>()), m_backend(m_devices->cpu())
{
    choose("auto");
}

void DeviceList::choose(const QString& id)
{
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Starting the device"},
        [devices = m_devices, id](Ticket&) {
            Choice choice{devices->list()};
            try {
                choice.backend = devices->open(id.toStdString());
            } catch (const Error& error) {
                choice.failure = toQt(error.what());
            }
            return choice;
        },
        [this](const Choice& choice) {
            m_list = choice.list;
            if (choice.backend)
                m_backend = choice.backend;
            else
                Q_EMIT m_jobs.problem(choice.failure);
            Q_EMIT settled();
        });
}

QVariantList DeviceList::items() const
{
    QVariantList list;
    for (const auto& device : m_list) {
        const auto note = device.kind == DeviceKind::Software ? "software, slow"
            : device.kind == DeviceKind::Cpu                  ? ""
                                                              : nameOf(device.kind);
        list.push_back(QVariantMap{{"id", toQt(device.id)}, {"title", titleOf(device)}, {"note", toQt(note)}});
    }
    return list;
}

QString DeviceList::current() const
{
    return toQt(m_backend->info().id);
}

QString DeviceList::title() const
{
    return titleOf(m_backend->info());
}

} // namespace tensorscope
