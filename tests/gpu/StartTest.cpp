#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"
#include "gpu/device/CacheFile.h"
#include "gpu/device/MemoryPool.h"
#include "gpu/device/Pipelines.h"
#include "gpu/kernels/Launcher.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <fstream>

using namespace tensorscope;

namespace {

/// What a program finds, for a process of its own: the loader reads its environment once.
int probe()
{
    fmt::print("{} devices; ", vulkanDevices().size());
    try {
        makeVulkanBackend({}, makeCpuBackend());
    } catch (const Error& error) {
        fmt::print("{}", error.what());
    }
    return 0;
}

/// Compiles the shaders that shuffle, for a device that need not be able to run them.
int compileTeams()
{
    const gpu::Device device([](std::string_view message) { fmt::print("{}\n", message); }, 0);
    gpu::Pipelines pipelines(device, {});
    const auto size = device.adapter().capabilities.subgroupSize;
    for (const auto* name : {"reduce", "arg_reduce", "statistics", "contract_direct"})
        pipelines.get(gpu::programFor(name, DType::Float32, DType::Float32).withSubgroups(size));
    for (const auto* name : {"softmax", "normalize"})
        pipelines.get(gpu::programFor(name, DType::Float32, DType::Float32, {4}).withSubgroups(size));
    fmt::print("subgroups of {}, {}", size, device.adapter().variesSubgroups ? "required" : "always");
    return 0;
}

QString probeWith(const QStringList& variables, const QString& value, const QString& job = "--probe")
{
    auto environment = QProcessEnvironment::systemEnvironment();
    for (const auto& variable : variables)
        environment.insert(variable, value);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationFilePath(), {job});
    const bool ended = process.waitForFinished() && process.exitStatus() == QProcess::NormalExit;
    return ended ? process.readAllStandardOutput() : "crashed";
}

double sumOfSquares(const std::filesystem::path& cacheFolder)
{
    const auto backend = makeVulkanBackend({.pipelineCacheFolder = cacheFolder}, makeCpuBackend());
    const auto x = arange(5, DType::Float32, *backend);
    return sum(x * x, {0}).toData().at(0);
}

} // namespace

#define NEED_A_DEVICE                                                                                                  \
    if (vulkanDevices().empty())                                                                                       \
    QSKIP("There is no Vulkan device.")

/// Starting Vulkan on machines that have all, some or none of it.
class StartTest : public QObject {
    Q_OBJECT

private slots:
    void brokenLoaderGivesNoDevicesAndSaysSo()
    {
        const QTemporaryDir folder;
        QVERIFY(QFile(folder.filePath("libvulkan.so.1")).open(QFile::WriteOnly));
        QCOMPARE(probeWith({"LD_LIBRARY_PATH"}, folder.path() + ':' + qEnvironmentVariable("LD_LIBRARY_PATH")),
            "0 devices; Vulkan is not installed (libvulkan.so.1 cannot be loaded); install it, or use the CPU");
    }

    void missingDriverGivesNoDevicesAndSaysSo()
    {
        NEED_A_DEVICE;
        const QTemporaryDir folder;
        QCOMPARE(probeWith({"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}, folder.filePath("none.json")),
            "0 devices; Vulkan cannot start: no driver was found; install one for your GPU, or use the CPU");
    }

    void aPortabilityDriverIsListed()
    {
        const QDir manifests("/usr/share/vulkan/icd.d");
        QFile lavapipe(manifests.filePath(manifests.entryList({"lvp_icd*"}).value(0)));
        if (!lavapipe.open(QFile::ReadOnly))
            QSKIP("There is no lavapipe to pass off as one.");
        auto manifest = QJsonDocument::fromJson(lavapipe.readAll()).object();
        auto driver = manifest["ICD"].toObject();
        driver["is_portability_driver"] = true;
        manifest["ICD"] = driver;
        manifest["file_format_version"] = "1.0.1";
        const QTemporaryDir folder;
        std::ofstream(folder.filePath("layered.json").toStdString()) << QJsonDocument(manifest).toJson().toStdString();
        QCOMPARE(probeWith({"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}, folder.filePath("layered.json")), "1 devices; ");
    }

    void amdsCompilerTakesTheSubgroupsThatAreAskedFor()
    {
        const QDir manifests("/usr/share/vulkan/icd.d");
        const auto radv = manifests.entryInfoList({"radeon_icd*"});
        if (radv.isEmpty())
            QSKIP("Mesa's driver for AMD is not installed.");
        const auto compiledFor = [&](const char* family) {
            qputenv("RADV_FORCE_FAMILY", family);
            auto said = probeWith({"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}, radv.last().filePath(), "--compile");
            qunsetenv("RADV_FORCE_FAMILY");
            return said;
        };
        QCOMPARE(compiledFor("polaris10"), "subgroups of 64, always");
        QCOMPARE(compiledFor("navi21"), "subgroups of 32, required");
    }

    void unknownDeviceIsNamed()
    {
        NEED_A_DEVICE;
        try {
            makeVulkanBackend({.device = 99}, makeCpuBackend());
            QFAIL("it opened");
        } catch (const Error& error) {
            QCOMPARE(error.what(), "there is no device vulkan:99; the last is " + vulkanDevices().back().id);
        }
    }

    void pipelineCacheIsKeptAndRepaired()
    {
        NEED_A_DEVICE;
        const QTemporaryDir temporary;
        const auto folder = std::filesystem::path(temporary.path().toStdString()) / "cache";
        QCOMPARE(sumOfSquares(folder), 30.0);
        const auto file = folder / QDir(folder).entryList({"pipelines-*"}).value(0).toStdString();
        QVERIFY(!gpu::readCacheFile(file).empty());
        QCOMPARE(sumOfSquares(folder), 30.0);

        std::ofstream(file) << std::string(5000, 'x');
        QCOMPARE(sumOfSquares(folder), 30.0);
        QVERIFY(!gpu::readCacheFile(file).empty());

        // Intact but foreign, as after an update of the driver, and of just the size that the new one will have.
        const std::string foreign(gpu::readCacheFile(file).size(), 'x');
        gpu::writeCacheFile(file, foreign);
        QCOMPARE(sumOfSquares(folder), 30.0);
        QVERIFY(gpu::readCacheFile(file) != foreign);

        QCOMPARE(sumOfSquares(file / "not a folder"), 30.0);
    }

    // The other tests count on this when they find no message.
    void validationReportsAMissingBarrier()
    {
        NEED_A_DEVICE;
        std::string messages;
        const gpu::Device device([&](std::string_view message) { messages += message; }, 0);
        const auto& api = device.api();
        gpu::MemoryPool memory(device, gpu::MemoryPool::Use::Results);
        const auto bytes = memory.tryAllocate(256);
        const auto pool = device.create(api.vkCreateCommandPool, api.vkDestroyCommandPool,
            VkCommandPoolCreateInfo{
                .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.adapter().queueFamily});
        const VkCommandBufferAllocateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        QCOMPARE(api.vkAllocateCommandBuffers(device.handle(), &info, &commands), VK_SUCCESS);
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        QCOMPARE(api.vkBeginCommandBuffer(commands, &begin), VK_SUCCESS);
        const VkBufferCopy region{0, 128, 128};
        api.vkCmdCopyBuffer(commands, bytes.buffer(), bytes.buffer(), 1, &region);
        QCOMPARE(messages, "");
        api.vkCmdCopyBuffer(commands, bytes.buffer(), bytes.buffer(), 1, &region);
        QVERIFY(messages.find("SYNC-HAZARD-WRITE") != std::string::npos);
    }
};

int main(int argc, char** argv)
{
    if (argc == 2 && std::string_view(argv[1]) == "--probe")
        return probe();
    if (argc == 2 && std::string_view(argv[1]) == "--compile")
        return compileTeams();
    const QCoreApplication application(argc, argv);
    StartTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "StartTest.moc"
