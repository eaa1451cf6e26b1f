//! The PC around the 8086: chips, video, BIOS and DOS services, executable formats.
