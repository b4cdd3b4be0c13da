#include "isel/object.h"

#include "core/error.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

namespace egc {

namespace {

/// For a target that LLVM cannot assemble, whose code must come as numbers.
class DirectivesOnly final : public llvm::MCTargetAsmParser {
public:
  DirectivesOnly(const llvm::MCTargetOptions& options, const llvm::MCSubtargetInfo& processor,
                 const llvm::MCInstrInfo& instructions)
      : MCTargetAsmParser(options, processor, instructions) {}

  bool parseRegister(llvm::MCRegister&, llvm::SMLoc&, llvm::SMLoc&) override { return true; }
  llvm::ParseStatus tryParseRegister(llvm::MCRegister&, llvm::SMLoc&, llvm::SMLoc&) override {
    return llvm::ParseStatus::NoMatch;
  }
  bool parseInstruction(llvm::ParseInstructionInfo&, llvm::StringRef, llvm::SMLoc place,
                        llvm::OperandVector&) override {
    return getParser().Error(place, "this is no directive");
  }
  bool matchAndEmitInstruction(llvm::SMLoc, unsigned&, llvm::OperandVector&, llvm::MCStreamer&, std::uint64_t&,
                               bool) override {
    return true;
  }
  void convertToMapAndConstraints(unsigned, const llvm::OperandVector&) override {}
};

} // namespace

std::string assemble(std::string_view assembly, const std::string& triple_name, std::string_view cpu,
                     std::string_view features, bool has_mnemonics) {
  using std::unique_ptr;
  const llvm::Triple triple(triple_name);
  std::string faults;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, faults);
  if (target == nullptr) throw Error("{}", faults);

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(assembly, "<assembly>"), {});
  const llvm::MCTargetOptions options;
  const unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple));
  const unique_ptr<llvm::MCAsmInfo> syntax(target->createMCAsmInfo(*registers, triple, options));
  const unique_ptr<llvm::MCSubtargetInfo> processor(target->createMCSubtargetInfo(triple, cpu, features));
  const unique_ptr<llvm::MCInstrInfo> instructions(target->createMCInstrInfo());
  llvm::MCContext context(triple, syntax.get(), registers.get(), processor.get(), &sources, &options);
  const unique_ptr<llvm::MCObjectFileInfo> sections(target->createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());
  llvm::raw_string_ostream fault_stream(faults);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& fault, auto&&...) { fault.print(nullptr, fault_stream, false); });

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  unique_ptr<llvm::MCAsmBackend> backend(target->createMCAsmBackend(*processor, *registers, options));
  unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(out);
  unique_ptr<llvm::MCCodeEmitter> encoder(target->createMCCodeEmitter(*instructions, context));
  const unique_ptr<llvm::MCStreamer> streamer(target->createMCObjectStreamer(
      triple, context, std::move(backend), std::move(writer), std::move(encoder), *processor));
  const unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, *streamer, *syntax));
  const unique_ptr<llvm::MCTargetAsmParser> instruction_parser(
      has_mnemonics ? target->createMCAsmParser(*processor, *parser, *instructions, options)
                    : new DirectivesOnly(options, *processor, *instructions));
  parser->setTargetParser(*instruction_parser);
  if (parser->Run(false)) throw Error("cannot assemble the code: {}", llvm::StringRef(faults).rtrim().str());
  return std::string(object);
}

} // namespace egc
